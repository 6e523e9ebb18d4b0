apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: pincite-audit
  labels: {app.kubernetes.io/name: pincite, app.kubernetes.io/component: audit}
spec:
  scaleTargetRef: {name: pincite-audit}
  # Never zero, because the pods themselves report the lag. More pods than partitions stay idle.
  minReplicaCount: 1
  maxReplicaCount: 8
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Each change is a rebalance.
        scaleDown: {stabilizationWindowSeconds: 600}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring.svc:9090
        query: sum(max by (partition) (pincite_audit_consumer_lag{job="pincite-audit", topic="pincite.answers"}))
        # Waiting records for each pod.
        threshold: "5000"
        ignoreNullValues: "false"
