story: A person adds a field to a Queue, beside its controller's own.
steps:
- commit: |
    {apiVersion: sqs.services.k8s.aws/v1, kind: Queue, metadata: {name: jobs}, spec: {queueName: jobs}}
- sync: {}
- {inCluster: Queue/jobs, manager: kubectl-edit, patch: {spec: {policy: public}}}
- {inCluster: Queue/jobs, manager: controller, patch: {spec: {delaySeconds: '0'}}}
- {inCluster: Queue/jobs, manager: controller, subresource: status, patch: {status: {ready: true}}}
expect: {argocdSays: Synced, findings: [unmanaged-field Queue/jobs /spec/policy]}
