global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [../ops/rules.yml]
scrape_configs:
  - job_name: cogd-server
    dns_sd_configs: [{names: [server], type: A, port: 9464}]
  - job_name: cogd-worker
    dns_sd_configs: [{names: [worker], type: A, port: 9464}]
