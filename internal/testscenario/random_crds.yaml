apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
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
              mode: {type: string, default: safe}
              enabled: {type: boolean}
              options: {type: object, additionalProperties: {type: string}}
              selector: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}
              zones: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              routes:
                type: array
                items: &item
                  type: object
                  required: [name]
                  properties: {name: {type: string}, path: {type: string}, weight: {type: integer, default: 1}}
              members: {type: array, items: *item, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
