"""What the Faust services share: Faust, made safe, and the delivery guarantee."""
