import fs from 'node:fs';
import { listAt, stringAt, valueAt } from '../model/resource.ts';
import { messageOf, NoVerdict } from '../system/errors.ts';

export interface PullRequest {
  number: number;
  head: string;
  base: string;
  labels: string[];
}

/** What started the workflow, and where. */
export interface Event {
  name: string;
  payload: unknown;
  pull?: PullRequest;
  server: string;
  /** `owner/name` */
  repository?: string;
  ref?: string;
  runUrl?: string;
}

/** A commit id of the payload. It is checked because it becomes an argument of git. */
export function commitAt({ name, payload }: Pick<Event, 'name' | 'payload'>, ...path: string[]): string {
  const id = stringAt(payload, ...path);
  if (id !== undefined && /^[0-9a-f]{40}([0-9a-f]{24})?$/.test(id)) return id;
  throw new NoVerdict(`The ${name} event has no commit id in ${path.join('.')}, so the change is not known.`);
}

function readPayload(file: string | undefined): unknown {
  try {
    return file ? JSON.parse(fs.readFileSync(file, 'utf8')) : {};
  } catch (error) {
    throw new NoVerdict(`The event in GITHUB_EVENT_PATH cannot be read: ${messageOf(error)}`);
  }
}

function pullRequestOf(name: string, payload: unknown): PullRequest | undefined {
  if (!name.startsWith('pull_request')) return undefined;
  return {
    number: Number(valueAt(payload, ['pull_request', 'number'])),
    head: commitAt({ name, payload }, 'pull_request', 'head', 'sha'),
    base: commitAt({ name, payload }, 'pull_request', 'base', 'sha'),
    labels: listAt(payload, 'pull_request', 'labels').flatMap((label) => stringAt(label, 'name') ?? []),
  };
}

export function readEvent(): Event {
  const { env } = process;
  const name = env.GITHUB_EVENT_NAME ?? '';
  const payload = readPayload(env.GITHUB_EVENT_PATH);
  const server = env.GITHUB_SERVER_URL ?? 'https://github.com';
  const repository = env.GITHUB_REPOSITORY;
  const runUrl = repository && env.GITHUB_RUN_ID && `${server}/${repository}/actions/runs/${env.GITHUB_RUN_ID}`;
  return { name, payload, pull: pullRequestOf(name, payload), server, repository, ref: env.GITHUB_REF, runUrl };
}
