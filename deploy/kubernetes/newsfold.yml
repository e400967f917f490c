# The service alone: Kafka and Redis are yours. It needs the secret that docs/deploy.md describes.
apiVersion: v1
kind: ConfigMap
metadata:
  name: newsfold
data:
  NEWSFOLD_KAFKA: kafka:9092
  NEWSFOLD_WORKERS: "2"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: newsfold
spec:
  replicas: 2 # Replicas times workers should not exceed the input's partitions.
  selector:
    matchLabels: {app: newsfold}
  template:
    metadata:
      labels: {app: newsfold}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9400"
    spec:
      # Kubernetes would otherwise set NEWSFOLD_PORT=tcp://... for the Service below, which is also our setting.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: newsfold
          image: newsfold:0.1.0 # Build deploy/Dockerfile, push it, and name it here.
          envFrom:
            - configMapRef: {name: newsfold}
            - secretRef: {name: newsfold}
          ports:
            - {name: http, containerPort: 9400}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 36
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 10
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 4Gi} # 650 MB a worker, and 700 MB a million stored articles once the console is used.
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: newsfold
spec:
  selector: {app: newsfold}
  ports:
    - {name: http, port: 9400, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: newsfold
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: newsfold}
