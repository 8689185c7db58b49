# AWS publishes no source of this driver. The names are from its documentation and from public configurations.
driver: Amazon EBS in EKS Auto Mode
names: [ebs.csi.eks.amazonaws.com]
podless: true
---
- for: driver-unavailable
  when: [not registered, does not contain driver, not found in the list of registered]
  remedy: this driver runs only on Auto Mode's nodes, so keep the pod on those, with the node selector eks.amazonaws.com/compute-type=auto; if it is on one, replace that node
  run: kubectl get nodes -L eks.amazonaws.com/compute-type
- for: driver-unavailable
  when: [the attacher of CSI driver]
  remedy: AWS runs this driver outside the cluster, so there is no pod to restart; check that the cluster's block storage is enabled, and then ask AWS Support
- for: [backend-denied, provisioning-failed, attach-hung]
  remedy: check that the cluster's block storage is enabled, and that its IAM role has AmazonEKSBlockStoragePolicy and use of the KMS key; AWS runs this driver outside the cluster
- for: [stale-attachment, detach-failed]
  remedy: see which instance EC2 has it on; AWS runs this driver outside the cluster, so ask AWS Support if no pod there uses the volume and it stays attached
  run: aws ec2 describe-volumes --volume-ids {handle}
