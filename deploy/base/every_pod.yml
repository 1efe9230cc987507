# A patch: what servers, workers and the migration have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # Their COGD_ variables could be read as flags.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: cogd
          env:
            - name: COGD_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: cogd-database, key: url}
            - {name: PGSSLROOTCERT, value: /etc/cogd-database/ca.crt}
          volumeMounts:
            - {name: database, mountPath: /etc/cogd-database, readOnly: true}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        # The authority of Postgres's certificate, if the secret has one.
        - name: database
          secret:
            secretName: cogd-database
            optional: true
            items: [{key: ca.crt, path: ca.crt}]
