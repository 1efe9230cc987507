# A patch: servers and workers wait for the schema in an init container. It has no probes, so a long
# migration is never killed.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      initContainers:
        - name: migrate
          image: cogd-server
          args: [migrate]
          env:
            - name: COGD_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: cogd-database, key: url}
            - {name: PGSSLROOTCERT, value: /etc/cogd-database/ca.crt}
          volumeMounts:
            - {name: database, mountPath: /etc/cogd-database, readOnly: true}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
