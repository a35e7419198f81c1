story: Cluster API copies the control plane's address into a Cluster whose status it writes.
steps:
- commit: |
    {apiVersion: cluster.x-k8s.io/v1, kind: Cluster, metadata: {name: edge}, spec: {infrastructureRef: {name: edge}}}
- sync: {}
- {inCluster: Cluster/edge, manager: manager, patch: {spec: {controlPlaneEndpoint: {host: 192.0.2.7, port: 6443}}}}
- {inCluster: Cluster/edge, manager: manager, subresource: status, patch: {status: {ready: true}}}
expect: {argocdSays: Synced}
