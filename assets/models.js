// Uploading labels on /models. The file goes to a route of its own, which takes larger bodies
// than a callback does.
{
  const BASE64_CHARACTERS_PER_MB = (2 ** 20 * 4) / 3;
  let uploading = false;

  window.dash_clientside = {
    ...window.dash_clientside,
    models: {
      /** @param {string | null} fileName */
      nameFile: (fileName) => fileName ?? "Choose a file",

      /**
       * @param {number} _clicks
       * @param {string} name the scorer's
       * @param {string | null} fileName
       * @param {string | null} dataUrl
       * @param {number} limitMb
       */
      async uploadLabels(_clicks, name, fileName, dataUrl, limitMb) {
        if (uploading) return;
        if (!dataUrl) return cyclescope.alarm("Choose a file of labels first.");
        const content = dataUrl.split(",")[1] ?? "";
        if (content.length > limitMb * BASE64_CHARACTERS_PER_MB) {
          const instead = "Use `cyclescope import FILE --labels NAME`.";
          return cyclescope.alarm(`The page takes files of up to ${limitMb} MB. ${instead}`);
        }
        uploading = true;
        const answer = await cyclescope.post("/models/labels", {
          name,
          file_name: fileName,
          content,
        });
        uploading = false;
        if (!answer) return;
        cyclescope.clearAlarm();
        const address = new URL(location.href);
        address.searchParams.set("imported", answer.scorer);
        address.searchParams.set("second", answer.scorer);
        cyclescope.setAddress(address);
        cyclescope.redraw();
      },
    },
  };
}
