story: A script pauses Strimzi's reconciliation with an annotation in the operator's own domain.
steps:
- commit: |
    {apiVersion: kafka.strimzi.io/v1, kind: Kafka, metadata: {name: events, annotations: {strimzi.io/kraft: enabled}}, spec: {kafka: {version: 4.0.0}}}
- sync: {}
- {inCluster: Kafka/events, manager: OpenAPI-Generator, patch: {metadata: {annotations: {strimzi.io/pause-reconciliation: 'true'}}}}
expect: {argocdSays: Synced, findings: [unmanaged-field Kafka/events /metadata/annotations/strimzi.io~1pause-reconciliation]}
