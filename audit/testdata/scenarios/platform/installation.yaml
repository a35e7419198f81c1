# No operator runs: the steps replay their writes, and policies stand in for their webhooks.
cluster: |
  ---
  {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: sealedsecrets.bitnami.com},
    spec: {group: bitnami.com, scope: Namespaced, names: {kind: SealedSecret, plural: sealedsecrets}, versions: [{name: v1, served: true, storage: true,
      subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
  ---
  {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: queues.sqs.services.k8s.aws},
    spec: {group: sqs.services.k8s.aws, scope: Namespaced, names: {kind: Queue, plural: queues}, versions: [{name: v1, served: true, storage: true,
      subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
  ---
  {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: canaries.flagger.app},
    spec: {group: flagger.app, scope: Namespaced, names: {kind: Canary, plural: canaries}, versions: [{name: v1, served: true, storage: true,
      subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
  ---
  {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: sleepinfos.kube-green.com},
    spec: {group: kube-green.com, scope: Namespaced, names: {kind: SleepInfo, plural: sleepinfos}, versions: [{name: v1, served: true, storage: true,
      subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
  ---
  {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: nodepools.karpenter.sh},
    spec: {group: karpenter.sh, scope: Namespaced, names: {kind: NodePool, plural: nodepools}, versions: [{name: v1, served: true, storage: true,
      subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
  ---
  {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: clusters.cluster.x-k8s.io},
    spec: {group: cluster.x-k8s.io, scope: Namespaced, names: {kind: Cluster, plural: clusters}, versions: [{name: v1, served: true, storage: true,
      subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
  ---
  {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: kafkas.kafka.strimzi.io},
    spec: {group: kafka.strimzi.io, scope: Namespaced, names: {kind: Kafka, plural: kafkas}, versions: [{name: v1, served: true, storage: true,
      subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
  ---
  {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: configurations.serving.knative.dev},
    spec: {group: serving.knative.dev, scope: Namespaced, names: {kind: Configuration, plural: configurations}, versions: [{name: v1, served: true, storage: true,
      subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
  ---
  apiVersion: admissionregistration.k8s.io/v1beta1
  kind: MutatingAdmissionPolicy
  metadata: {name: knative-defaults}
  spec:
    reinvocationPolicy: Never
    matchConstraints:
      namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [knative-defaults]}]}
      resourceRules: [{apiGroups: [serving.knative.dev], apiVersions: [v1], operations: [CREATE], resources: [configurations]}]
    mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >
          [JSONPatch{op: "add", path: "/spec/template/spec/timeoutSeconds", value: 300},
           JSONPatch{op: "add", path: "/spec/template/spec/containerConcurrency", value: 0},
           JSONPatch{op: "add", path: "/metadata/annotations/serving.knative.dev~1creator", value: "argocd"}]
  ---
  {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: knative-defaults}, spec: {policyName: knative-defaults}}
  ---
  apiVersion: admissionregistration.k8s.io/v1beta1
  kind: MutatingAdmissionPolicy
  metadata: {name: hardening}
  spec:
    reinvocationPolicy: Never
    matchConstraints:
      namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [policy-hardens]}]}
      resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
    mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >
          [JSONPatch{op: "add", path: "/spec/template/spec/containers/0/securityContext", value: {"readOnlyRootFilesystem": true, "runAsNonRoot": true}},
           JSONPatch{op: "add", path: "/spec/template/spec/containers/0/resources", value: {"limits": {"memory": "256Mi"}}},
           JSONPatch{op: "add", path: "/spec/template/spec/automountServiceAccountToken", value: false}]
  ---
  {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: hardening}, spec: {policyName: hardening}}
  ---
  apiVersion: admissionregistration.k8s.io/v1beta1
  kind: MutatingAdmissionPolicy
  metadata: {name: loosening}
  spec:
    reinvocationPolicy: Never
    matchConstraints:
      namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [policy-loosens]}]}
      resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
    mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >
          [JSONPatch{op: "add", path: "/spec/template/spec/containers/0/securityContext", value: {"runAsUser": 0}},
           JSONPatch{op: "add", path: "/metadata/annotations/policy.example.com~1applied", value: "yes"}]
  ---
  {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: loosening}, spec: {policyName: loosening}}
  ---
  apiVersion: admissionregistration.k8s.io/v1beta1
  kind: MutatingAdmissionPolicy
  metadata: {name: proxy}
  spec:
    reinvocationPolicy: Never
    matchConstraints:
      namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [policy-adds-to-many]}]}
      resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
    mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >
          [JSONPatch{op: "add", path: "/spec/template/spec/containers/0/env", value: [{"name": "HTTPS_PROXY", "value": "proxy:3128"}]}]
  ---
  {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: proxy}, spec: {policyName: proxy}}
