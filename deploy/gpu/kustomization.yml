# The same deployment, in which each worker has an NVIDIA GPU.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
patches:
  - path: worker.yml
# Add a newName to each, for your registry.
images:
  - {name: cogd-server, newTag: 0.3.0}
  - {name: cogd-worker-cuda, newTag: 0.3.0}
