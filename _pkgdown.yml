destination: .build/site
template:
  bootstrap: 5
news:
  cran_dates: false
reference:
  - title: From a table to a model
    contents: [selfx, selfx.app, modeling.owa, selfx_model, selfx_targets, predict.selfx_model, forecast.selfx_model, summary.selfx_model, plot.selfx_model, tidy.selfx_model, coef.selfx_model, selfx_inference, selfx_origin, selfx.report]
  - title: Explanations
    contents: [model.explain, model.importance, model.interactions, latent.variables, plot.selfx_latent]
  - title: Keeping a model healthy
    contents: [model.health, model.maintain]
  - title: Settings and decisions
    contents: [model.optimize, model.suggest, choquet, owa.learn]
  - title: Deployment and other tools
    contents: [model.export, selfx_auto, step_selfx_clean, selfx_caret]
  - title: Signals
    contents: [signals.align, signals.fuse, signals.peaks]
  - title: Preparing data
    contents: [data.audit, initial.cleandata, outliers.missing.treatment, normalization.owa, test.normality, test.correlation, pca.fa.owa, relief.owa, selfx_selection, clustering.owa]
  - title: Anomalies
    contents: [unsupervised.anomalies.detection.owa, anomaly.detector, summary.selfx_detector, anomaly.episodes, anomaly.batches, plot.selfx_anomalies]
  - title: Equations
    contents: [equation.discovery, equation.grammar]
  - title: Background
    contents: [owa, selfx_tidy, selfX-modelling, selfX-formulas, selfX-series, selfX-tables, selfX-times, selfX-batches, selfX-learners, selfX-scale, selfX-departures, plant, reactor]
