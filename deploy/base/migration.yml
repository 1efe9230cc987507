apiVersion: batch/v1
kind: Job
metadata:
  name: cogd-migration
  labels: {app.kubernetes.io/component: migration}
spec:
  # A job cannot be changed, so it goes before the next release comes.
  ttlSecondsAfterFinished: 300
  template:
    metadata:
      labels: {app.kubernetes.io/component: migration}
    spec:
      containers:
        - name: cogd
          image: cogd-server
          args: [migrate]
          resources:
            requests: {cpu: 100m, memory: 128Mi}
      restartPolicy: Never
