apiVersion: operator.knative.dev/v1beta1
kind: KnativeServing
metadata:
  name: knative-serving
  namespace: knative-serving
spec:
  version: 1.23.0
  ingress:
    kourier:
      enabled: true
  registry:
    override:
      activator: mirror.example.com/knative/activator:1.23.0
      autoscaler: mirror.example.com/knative/autoscaler:1.23.0
      autoscaler-hpa: mirror.example.com/knative/autoscaler-hpa:1.23.0
      controller/controller: mirror.example.com/knative/controller:1.23.0
      webhook: mirror.example.com/knative/webhook:1.23.0
      migrate: mirror.example.com/knative/migrate:1.23.0
      cleanup: mirror.example.com/knative/cleanup:1.23.0
      queue-proxy: mirror.example.com/knative/queue:1.23.0
      net-kourier-controller/controller: mirror.example.com/knative/kourier:1.23.0
      kourier-gateway: mirror.example.com/envoyproxy/envoy:v1.37-latest
