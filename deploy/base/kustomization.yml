apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [migration.yml, server.yml, worker.yml]
labels:
  - pairs: {app.kubernetes.io/name: cogd}
    includeSelectors: true
patches:
  - path: every_pod.yml
    target: {kind: Deployment|Job}
  - path: migrate_first.yml
    target: {kind: Deployment}
