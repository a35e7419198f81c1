story: Karpenter notes a hash on its NodePool, and has yet to write its status.
steps:
- commit: |
    {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: general}, spec: {weight: 10}}
- sync: {}
- inCluster: NodePool/general
  manager: karpenter
  patch: {metadata: {annotations: {karpenter.sh/nodepool-hash: '8812', karpenter.sh/nodepool-hash-version: v3}}}
expect: {argocdSays: Synced}
