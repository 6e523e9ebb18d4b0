apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: pincite-worker
  labels: {app.kubernetes.io/name: pincite, app.kubernetes.io/component: worker}
spec:
  scaleTargetRef: {name: pincite-worker}
  # Never zero, because the pods themselves report the lag. More pods than partitions stay idle.
  minReplicaCount: 2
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
        query: sum(max by (partition) (pincite_consumer_lag{job="pincite-worker", topic="pincite.answers"}))
        # Waiting records for each pod.
        threshold: "5000"
        ignoreNullValues: "false"
