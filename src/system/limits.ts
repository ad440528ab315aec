const MIB = 1024 * 1024;

/** Past any of these a target is `render-failed`. docs/security.md states them for users. */
export const LIMITS = {
  fileBytes: 128 * MIB,
  documentBytes: 32 * MIB,
  outputBytes: 128 * MIB,
  chartBytes: 100 * MIB,
  filesBelow: 500_000,
  nesting: 200,
  aliasedNodes: 1_000_000,
  renderSeconds: Number(process.env.IMAGEGATE_RENDER_TIMEOUT) || 120,
  gitopsDepth: 16,
  targets: 50_000,
};

export const showBytes = (bytes: number): string => `${bytes / MIB} MiB`;
