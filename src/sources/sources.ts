import type { Sources } from '../model/render.ts';
import type { Tree } from '../model/tree.ts';
import type { Policy } from '../policy/policy.ts';
import type { Repository } from '../repo/repository.ts';
import { remember } from '../system/collections.ts';
import { messageOf, NoVerdict, RenderError } from '../system/errors.ts';
import { Absent } from './absent.ts';
import { showUrl } from './redirect.ts';

export interface SourceContext {
  repository: Repository;
  /** The tree being checked, through which relative folders are read. */
  tree: Tree;
  policy: Policy;
  offline: boolean;
}

function wayOut(error: unknown, offline: boolean): string {
  const others = 'point the policy\'s "sources" at a mirror or a folder, or waive the target under "exceptions"';
  if (error instanceof Absent) return `Correct the reference, ${others}.`;
  if (offline) return `Run "imagegate fetch" where the network is open and keep its cache, ${others}.`;
  return `If it cannot be reached from here, fill the cache with "imagegate fetch" and pass --offline, ${others}.`;
}

/** The code behind each method loads on first use, as most runs fetch nothing. */
export function createSources(context: SourceContext): Sources {
  function source<Request, Result>(describe: (request: Request) => string, get: (request: Request) => Promise<Result>) {
    const results = new Map<string, Promise<Result>>();
    return (request: Request) =>
      remember(results, JSON.stringify(request), () =>
        get(request).catch((error: unknown) => {
          if (error instanceof NoVerdict) throw error;
          const cause = messageOf(error).replace(/\.$/, '');
          throw new RenderError(`Could not get ${describe(request)}: ${cause}. ${wayOut(error, context.offline)}`);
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
