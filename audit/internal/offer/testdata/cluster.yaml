apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.data.example.com}
spec:
  group: data.example.com
  scope: Namespaced
  names: {kind: Queue, plural: queues}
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
              partitions: {type: integer}
              retention: {type: string}
              memory: {type: string}
              topics: {type: array, items: {type: string}}
              tags: {type: array, items: {type: object, properties: {key: {type: string}, value: {type: string}}}}
              backends: {type: array, items: {type: object, properties: {name: {type: string}, weight: {type: integer, default: 1}}}}
