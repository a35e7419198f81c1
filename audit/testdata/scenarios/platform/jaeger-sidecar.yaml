story: Jaeger's operator adds its agent to a Deployment that asks for it.
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: {sidecar.jaegertracing.io/inject: 'true'}}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
- sync: {}
- inCluster: Deployment/web
  manager: jaeger-operator
  patch: {metadata: {labels: {sidecar.jaegertracing.io/injected: main}}, spec: {template: {spec: {containers: [{name: agent, image: 'agent:1'}]}}}}
expect: {argocdSays: Synced}
