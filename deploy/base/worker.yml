apiVersion: apps/v1
kind: Deployment
metadata:
  name: cogd-worker
  labels: {app.kubernetes.io/component: worker}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      containers:
        - name: cogd
          image: cogd-worker
          # Below the container's limit, at which Kubernetes would kill the worker with its trainer.
          args: [worker, --job-memory-mb=12000]
          env:
            - {name: OMP_NUM_THREADS, value: "4"}
          ports:
            - {name: metrics, containerPort: 9464}
          resources:
            requests: {cpu: "4", memory: 16Gi}
            limits: {memory: 16Gi}
          livenessProbe:
            tcpSocket: {port: metrics}
          startupProbe:
            tcpSocket: {port: metrics}
            periodSeconds: 2
            failureThreshold: 150
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: cogd-worker
  labels: {app.kubernetes.io/component: worker}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: cogd-worker}
  # It is the workers that queue the training that is due, so one must stay.
  minReplicas: 1
  maxReplicas: 8
  metrics:
    - type: External
      external:
        metric: {name: cogd_open_jobs}
        target: {type: AverageValue, averageValue: "2"}
  behavior:
    # A worker that is removed hands back its job, which starts over.
    scaleDown: {stabilizationWindowSeconds: 1800}
