# It needs the secrets cogd-database and cogd-tls; see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [base]
# Add a newName to each, for your registry.
images:
  - {name: cogd-server, newTag: 0.3.0}
  - {name: cogd-worker, newTag: 0.3.0}
