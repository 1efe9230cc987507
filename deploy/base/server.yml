apiVersion: apps/v1
kind: Deployment
metadata:
  name: cogd-server
  labels: {app.kubernetes.io/component: server}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: server}
  template:
    metadata:
      labels: {app.kubernetes.io/component: server}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      containers:
        - name: cogd
          image: cogd-server
          args:
            - serve
            - --no-worker
            - --require-tokens
            - --tls-cert=/etc/cogd/tls.crt
            - --tls-key=/etc/cogd/tls.key
            - --reconnect-after=5m
            - --http-listen=0.0.0.0:8080
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9464}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 4Gi}
          # Kubernetes's gRPC probe cannot speak TLS. No probe depends on Postgres, since a server
          # without it still diagnoses.
          readinessProbe:
            tcpSocket: {port: grpc}
            periodSeconds: 5
          livenessProbe:
            tcpSocket: {port: metrics}
          startupProbe:
            tcpSocket: {port: metrics}
            periodSeconds: 2
            failureThreshold: 150
          # New calls go elsewhere before the server starts to drain.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          volumeMounts:
            - {name: tls, mountPath: /etc/cogd, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: cogd-tls}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/component: server}
---
apiVersion: v1
kind: Service
metadata:
  name: cogd
  labels: {app.kubernetes.io/component: server}
spec:
  selector: {app.kubernetes.io/component: server}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: https, port: 8080, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: cogd-server
  labels: {app.kubernetes.io/component: server}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: cogd-server}
  minReplicas: 2
  # Each opens up to 18 connections to Postgres.
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cogd-server
  labels: {app.kubernetes.io/component: server}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: server}
