apiVersion: 1
providers:
  - {name: cogd, type: file, options: {path: /etc/ops/dashboards}}
