story: AWS Controllers for Kubernetes copies the cloud's defaults into a Queue that it holds with a finalizer.
steps:
- commit: |
    {apiVersion: sqs.services.k8s.aws/v1, kind: Queue, metadata: {name: jobs}, spec: {queueName: jobs}}
- sync: {}
- inCluster: Queue/jobs
  manager: controller
  patch: {metadata: {finalizers: [finalizers.sqs.services.k8s.aws/Queue]}, spec: {delaySeconds: '0', visibilityTimeout: '30'}}
expect: {argocdSays: Synced}
