import * as v from 'valibot';
import { fields, flag, listOf, mapOf, text } from '../shape.ts';

/** Unlike other mappings, these mean something else when absent than when empty. */
const switches = v.nullish(v.unwrap(mapOf(v.nullish(fields({ enabled: v.nullish(flag) })))));
const variable = fields({ name: text, value: v.nullish(text, '') });
const workloads = listOf(
  fields({ name: v.nullish(text, ''), env: listOf(fields({ container: text, envVars: listOf(variable) })) }),
);
const manifests = listOf(fields({}));

/** The fields of KnativeServing and KnativeEventing that bear on images. */
export const specSchema = fields({
  version: v.nullish(text, ''),
  registry: v.nullish(fields({ default: v.nullish(text, ''), override: mapOf(v.nullish(text, '')) }), {}),
  config: mapOf(mapOf(v.unknown())),
  deployments: workloads,
  workloads,
  ingress: switches,
  security: switches,
  source: switches,
  manifests,
  additionalManifests: manifests,
});

export type KnativeSpec = v.InferOutput<typeof specSchema>;
