# Source: github.com/kubernetes-sigs/aws-ebs-csi-driver at 429e202e (2026-08-19).
driver: Amazon EBS
names: [ebs.csi.aws.com, kubernetes.io/aws-ebs, awsElasticBlockStore]
clues: ['aws://', EBS volume, 'operation error EC2:', volume vol-0, in EC2, ebs-csi-, InvalidVolume., VolumeInUse]
namespace: kube-system
controller-pods: [app=ebs-csi-controller]
controller-container: ebs-plugin
node-pods: [app=ebs-csi-node]
node-container: ebs-plugin
exclusive-attach: [ebs.csi.aws.com]
exclusive-evidence: >-
  ControllerUnpublishVolume calls DetachVolume without Force and waits for the state detached (pkg/cloud/cloud.go). It also succeeds when
  EC2 finds no such instance or attachment, and EC2 then still refuses a second instance with VolumeInUse. The driver enables Multi-Attach
  only for ReadWriteMany, but nothing shows it on a static volume. EC2's reference says that a mounted volume can stay busy, so the detach
  may not end. The path for HyperPod nodes was not read.
signatures:
- id: ebs-too-many-disks
  cause: attach-limit-reached
  means: the instance has no attachment slot left
  during: [attach, mount, storage]
  any: [Attachment limit exceeded, AttachmentLimitExceeded]
  remedy: move a pod to another node; network interfaces share the slots on most instance types, so set the driver's reservedVolumeAttachments or volumeAttachLimit
  run: kubectl describe csinode {node}
  example: 'AttachVolume.Attach failed for volume "pv-a" : Attachment limit exceeded for volume "vol-01" on node "i-01"'
- id: ebs-stuck-attaching
  cause: attach-hung
  means: EC2 leaves the volume in the state attaching
  during: [attach, mount, storage]
  any: stuck in attaching state for longer than
  remedy: drain the node, and reboot or replace its instance, whose device name is still taken
  run: aws ec2 describe-volumes --volume-ids {handle}
  example: 'AttachVolume.Attach failed for volume "pv-a" : "vol-01" stuck in attaching state for longer than 1m30s'
- id: ebs-volume-gone
  cause: backend-volume-missing
  means: EC2 has no such volume
  during: [attach, mount, storage]
  any: InvalidVolume.NotFound
  with: [fail, error, cannot, could not, unable, desc =]
  yields: [backend-unreachable, backend-denied, backend-throttled]
  remedy: check the volume's ID, region and account; if it was deleted, restore a snapshot to a new volume; one that vanishes as it is created has a KMS key that the driver may not use
  run: ['aws ec2 describe-volumes --volume-ids {handle}', volume]
  example: 'AttachVolume.Attach failed for volume "pv-a" : InvalidVolume.NotFound: The volume ''vol-01'' does not exist.'
---
- for: [attach-hung, attach-failed, undetermined]
  when: [but was attaching, stuck in attaching]
  remedy: 'the instance is probably out of slots, which network interfaces share on Nitro: move the pod to another node, and upgrade the driver or lower its --volume-attach-limit; if it has slots, drain it, then stop and start it'
  run: ['aws ec2 describe-volumes --volume-ids {handle}', kubectl describe csinodes]
- for: [backend-denied, provisioning-failed]
  when: [AssumeRoleWithWebIdentity, WebIdentityErr, InvalidIdentityToken]
  remedy: make the role's trust policy name this cluster's OIDC provider and the service account kube-system:ebs-csi-controller-sa, then restart the controller
  run: kubectl get serviceaccount -n {driver-namespace} ebs-csi-controller-sa -o yaml
- for: [backend-denied, provisioning-failed]
  when: [NoCredentialProviders, IMDS, failed to refresh cached credentials]
  remedy: 'the controller has no AWS credentials: give ebs-csi-controller-sa a role with AmazonEBSCSIDriverPolicy, by IRSA or Pod Identity, and restart the controller'
  run: kubectl get serviceaccount -n {driver-namespace} ebs-csi-controller-sa -o yaml
- for: provisioning-failed
  when: waiting for a volume to be created
  remedy: install the aws-ebs-csi-driver add-on, which EKS needs even for gp2, and give its service account a role with AmazonEBSCSIDriverPolicy; in Auto Mode the provisioner is ebs.csi.eks.amazonaws.com
  run: controller-pods
- for: backend-denied
  remedy: attach AmazonEBSCSIDriverPolicy to the role of ebs-csi-controller-sa (or of the nodes, if it has none), with kms:CreateGrant for a key of your own, and restart the controller
  run: kubectl get serviceaccount -n {driver-namespace} ebs-csi-controller-sa -o yaml
- for: [provisioning-failed, attach-hung]
  remedy: check that the aws-ebs-csi-driver add-on is installed, that its controller has a role with AmazonEBSCSIDriverPolicy and use of the KMS key, and that it reaches EC2 and STS
  run: controller-log
- for: [stale-attachment, detach-failed]
  remedy: see which instance EC2 has it on; once that one is stopped or has unmounted it, detach it with aws ec2 detach-volume
  run: aws ec2 describe-volumes --volume-ids {handle}
