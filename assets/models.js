// /models is drawn by the server from kept results, so it reloads when a job has changed them.
window.dash_clientside = {
  ...window.dash_clientside,
  models: {
    reloadAfter(job) {
      if (["Scoring", "Training"].includes(job.name)) location.reload();
      return window.dash_clientside.no_update;
    },
  },
};
