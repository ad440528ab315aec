import type { Sources } from '../model/render.ts';
import type { Tree } from '../model/tree.ts';
import type { Policy } from '../policy/policy.ts';
import type { Repository } from '../repo/repository.ts';
import { remember } from '../system/collections.ts';
import { messageOf, NoVerdict, RenderError } from '../system/errors.ts';
import { showUrl } from './redirect.ts';

export interface SourceContext {
  repository: Repository;
  /** The tree being checked, through which relative folders are read. */
  tree: Tree;
  policy: Policy;
  offline: boolean;
}

const REDIRECT = 'point the policy\'s "sources" at a mirror or a folder, or waive the target under "exceptions"';

/** The code behind each method loads on first use, as most runs fetch nothing. */
export function createSources(context: SourceContext): Sources {
  const wayOut = context.offline
    ? `Run "imagegate fetch" where the network is open and keep its cache, ${REDIRECT}.`
    : `If it cannot be reached from here, fill the cache with "imagegate fetch" and pass --offline, ${REDIRECT}.`;

  function source<Request, Result>(describe: (request: Request) => string, get: (request: Request) => Promise<Result>) {
    const results = new Map<string, Promise<Result>>();
    return (request: Request) =>
      remember(results, JSON.stringify(request), () =>
        get(request).catch((error: unknown) => {
          if (error instanceof NoVerdict) throw error;
          throw new RenderError(
            `Could not get ${describe(request)}: ${messageOf(error).replace(/\.$/, '')}. ${wayOut}`,
          );
        }),
      );
  }

  return {
    chart: source(
      ({ name, version, digest, repo }) => `the chart ${name} ${digest ?? version ?? '(newest)'} from ${showUrl(repo)}`,
      async (chart) => (await import('./chart.ts')).getChart(chart, context),
    ),
    checkout: source(
      (from) =>
        'url' in from ? `${showUrl(from.url)} at ${from.ref ?? 'HEAD'}` : `this repository at ${from.revision}`,
      async (checkout) => (await import('./checkout.ts')).getCheckout(checkout, context),
    ),
    file: source(showUrl, async (url) => (await import('./file.ts')).getFile(url, context)),
  };
}
