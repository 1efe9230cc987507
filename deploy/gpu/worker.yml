# A patch: each worker gets a GPU, and exits if it cannot use it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cogd-worker
spec:
  # An old worker stops before its successor starts, so an upgrade needs no spare GPU.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  template:
    spec:
      containers:
        - name: cogd
          image: cogd-worker-cuda
          env:
            - {name: COGD_DEVICE, value: cuda}
          resources:
            limits: {nvidia.com/gpu: "1"}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
