global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # One job for each namespace, with a name that starts with "newsfold". One target covers all of a service's workers.
  - job_name: newsfold
    static_configs:
      - targets: ["newsfold:9400"]
