/** Resolves at the first SIGTERM or SIGINT. A second one ends the process at once. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    function onSignal(): void {
      process.off('SIGTERM', onSignal).off('SIGINT', onSignal);
      resolve();
    }
    process.on('SIGTERM', onSignal).on('SIGINT', onSignal);
  });
}
