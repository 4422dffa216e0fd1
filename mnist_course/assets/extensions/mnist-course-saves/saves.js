// JupyterLab starts the next automatic save even if the last has not ended, and then takes its own
// save for an edit from outside. So a notebook's saves take turns, and those that wait share one.
{
  const takeTurns = (_panel, context) => {
    const save = context.save.bind(context);
    let [running, waiting] = [Promise.resolve(), null];
    const next = () => {
      waiting = null;
      return (running = save());
    };
    context.save = () => (waiting ??= running.then(next, next));
  };
  const plugin = {
    id: "mnist-course-saves:plugin",
    autoStart: true,
    activate: (app) => app.docRegistry.addWidgetExtension("Notebook", { createNew: takeTurns }),
  };
  // What JupyterLab's build tool would wrap round the plugin. It imports nothing, so it needs no build.
  (window._JUPYTERLAB ??= {})["mnist-course-saves"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
}
