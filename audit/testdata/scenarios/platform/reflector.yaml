story: Reflector fills a ConfigMap that asks for it. It writes under no name of its own.
steps:
- commit: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: trust, annotations: {reflector.v1.k8s.emberstack.com/reflects: edge/trust}}}
- sync: {}
- inCluster: ConfigMap/trust
  manager: unknown
  patch: {metadata: {annotations: {reflector.v1.k8s.emberstack.com/reflected-version: '41'}}, data: {roots: none}}
expect: {argocdSays: Synced}
