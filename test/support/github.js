import { json } from 'node:stream/consumers';
import { serve } from './servers.js';
import { TOKEN } from './workflow.js';

const MAX_BODY = 65_536;

/**
 * The part of GitHub's API that the Action uses, on loopback. `login` is the token's owner.
 * Set `interfere` to answer a request in its place with `{ status, headers }`, or with 'hang up'.
 */
export async function gitHub({ login = 'github-actions[bot]' } = {}) {
  let ids = 0;
  const api = {
    comments: [],
    issues: [],
    reviewComments: [],
    add(list, post, author = login) {
      api[list].push({ id: ++ids, number: ids, state: 'open', user: { login: author }, ...post });
      return api[list].at(-1);
    },
    /** The requests that would change something. */
    writes: () => server.requests.filter(({ method, url }) => method !== 'GET' && url !== '/graphql'),
  };

  function paged(items, url) {
    const [page, size] = [url.searchParams.get('page') ?? 1, url.searchParams.get('per_page') ?? 30].map(Number);
    url.searchParams.set('page', page + 1);
    const headers = page * size < items.length ? { link: `<${url}>; rel="next"` } : {};
    return { headers, data: items.slice((page - 1) * size, page * size) };
  }

  function route(method, url, body) {
    const id = Number(url.pathname.split('/').at(-1));
    const update = (list) => ({
      data: Object.assign(
        api[list].find((post) => post.id === id),
        body,
      ),
    });
    const open = api.issues.filter(({ state }) => state === 'open');
    const routes = {
      'POST /graphql': () => ({ data: { data: { viewer: { login } } } }),
      'GET /issues/7/comments': () => paged(api.comments, url),
      'POST /issues/7/comments': () => ({ status: 201, data: api.add('comments', body) }),
      [`PATCH /issues/comments/${id}`]: () => update('comments'),
      'GET /issues': () => paged(open, url),
      'POST /issues': () => ({ status: 201, data: api.add('issues', body) }),
      [`PATCH /issues/${id}`]: () => update('issues'),
      'GET /pulls/7/comments': () => paged(api.reviewComments, url),
      'POST /pulls/7/reviews': () => ({
        data: body.comments.map((comment) => api.add('reviewComments', { ...comment, commit_id: body.commit_id })),
      }),
    };
    if (body?.body?.length > MAX_BODY) return { status: 422 };
    return routes[`${method} ${url.pathname.replace('/repos/acme/deploy', '')}`]?.() ?? { status: 404 };
  }

  const server = await serve(async (request, response) => {
    const body = request.method === 'GET' ? undefined : await json(request);
    const answer =
      request.headers.authorization === `token ${TOKEN}`
        ? (api.interfere?.(request) ?? route(request.method, new URL(request.url, server.url), body))
        : { status: 401 };
    if (answer === 'hang up') return response.destroy();
    const { status = 200, headers, data = { message: `Answer ${status}` } } = answer;
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(data));
  });
  return Object.assign(api, { requests: server.requests, env: { GITHUB_API_URL: server.url } });
}
