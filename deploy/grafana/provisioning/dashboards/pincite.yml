apiVersion: 1
providers:
  - name: pincite
    type: file
    options:
      path: /etc/grafana/dashboards
