apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    app: APP
spec:
  replicas: 2
  selector:
    matchLabels:
      app: APP
      role: web
  template:
    metadata:
      labels:
        app: APP
        role: web
    spec:
      serviceAccountName: runner
      containers:
      - name: web
        image: registry.example.com/APP:TAG
        ports:
        - {name: http, containerPort: 8080}
        env:
        - {name: LOG_LEVEL, value: info}
        - {name: REGION, value: east}
        envFrom:
        - configMapRef: {name: web}
        - secretRef: {name: keys}
        resources:
          requests: {cpu: 100m, memory: 128Mi}
          limits: {memory: 256Mi}
        readinessProbe:
          httpGet: {path: /ready, port: http}
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector:
    app: APP
    role: web
  ports:
  - {name: http, port: 80, targetPort: http}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  MODE: standard
  OWNER: APP
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
  labels:
    app: APP
spec:
  replicas: 2
  selector:
    matchLabels:
      app: APP
      role: worker
  template:
    metadata:
      labels:
        app: APP
        role: worker
    spec:
      serviceAccountName: runner
      containers:
      - name: worker
        image: registry.example.com/APP:TAG
        ports:
        - {name: http, containerPort: 8080}
        env:
        - {name: LOG_LEVEL, value: info}
        - {name: REGION, value: east}
        envFrom:
        - configMapRef: {name: worker}
        - secretRef: {name: keys}
        resources:
          requests: {cpu: 100m, memory: 128Mi}
          limits: {memory: 256Mi}
        readinessProbe:
          httpGet: {path: /ready, port: http}
---
apiVersion: v1
kind: Service
metadata:
  name: worker
spec:
  selector:
    app: APP
    role: worker
  ports:
  - {name: http, port: 80, targetPort: http}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: worker
data:
  MODE: standard
  OWNER: APP
---
apiVersion: v1
kind: Secret
metadata:
  name: keys
stringData:
  API_KEY: made-up-for-the-benchmark
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: runner
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reader
rules:
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: reader
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects:
- kind: ServiceAccount
  name: runner
  namespace: APP
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: web
spec:
  podSelector:
    matchLabels: {role: web}
  ingress:
  - ports: [{port: 8080}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {role: web}
