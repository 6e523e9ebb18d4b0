"""What the worker and analytics share: Faust, made safe, and the delivery guarantee."""
