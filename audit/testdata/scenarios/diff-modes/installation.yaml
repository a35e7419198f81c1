# Where the way in which Argo CD compares and applies decides the verdict.
cluster: |
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: pools.example.com}
  spec:
    group: example.com
    scope: Namespaced
    names: {kind: Pool, plural: pools}
    versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}
                routes: {type: array, items: {type: object, properties: {name: {type: string}, weight: {type: integer, default: 1}}}}
