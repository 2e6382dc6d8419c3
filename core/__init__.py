"""The domain: cycles, their signal, the models and the store. Imports no Dash, Flask or Plotly."""
