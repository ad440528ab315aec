# The allowed-registries policy as it is usually written for conftest: the containers of the built-in workloads.
package main

import rego.v1

template := ["spec", "template", "spec"]

pod_spec_paths := {
	"Pod": ["spec"],
	"CronJob": array.concat(["spec", "jobTemplate"], template),
	"DaemonSet": template,
	"Deployment": template,
	"Job": template,
	"ReplicaSet": template,
	"StatefulSet": template,
}

deny contains container.image if {
	spec := object.get(input, pod_spec_paths[input.kind], {})
	some list in {"initContainers", "containers"}
	some container in spec[list]
	not startswith(container.image, "mirror.example.com/")
}
