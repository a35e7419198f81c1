story: An operator that Git asks for adds a privileged container.
steps:
- commit: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: {sidecar.jaegertracing.io/inject: 'true'}}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: 'app:1'}]}}}}
- sync: {}
- inCluster: Deployment/web
  manager: jaeger-operator
  patch: {metadata: {labels: {sidecar.jaegertracing.io/injected: main}}, spec: {template: {spec: {containers: [{name: agent, image: 'agent:1', securityContext: {privileged: true}}]}}}}
expect: {argocdSays: Synced, findings: [unmanaged-field Deployment/web /spec/template/spec/containers/0]}
