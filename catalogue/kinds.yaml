bucket:
  owners: [aws_s3_bucket, AWS::S3::Bucket, google_storage_bucket]
  parts: [aws_s3_bucket_acl, aws_s3_bucket_policy, aws_s3_bucket_public_access_block, aws_s3_bucket_ownership_controls,
    aws_s3_bucket_versioning, aws_s3_bucket_server_side_encryption_configuration, AWS::S3::BucketPolicy]
firewall:
  owners: [aws_security_group, AWS::EC2::SecurityGroup]
  parts: [aws_security_group_rule, aws_vpc_security_group_ingress_rule, aws_vpc_security_group_egress_rule,
    AWS::EC2::SecurityGroupIngress, AWS::EC2::SecurityGroupEgress]
identity:
  owners: [aws_iam_role, aws_iam_user, aws_iam_group, AWS::IAM::Role]
  attachables: [aws_iam_policy, AWS::IAM::ManagedPolicy]
  parts: [aws_iam_role_policy, aws_iam_role_policy_attachment, aws_iam_policy_attachment, aws_iam_instance_profile]
database:
  owners: [aws_db_instance, aws_rds_cluster, AWS::RDS::DBCluster]
  attachables: [AWS::RDS::DBInstance]
  parts: [aws_rds_cluster_instance, aws_db_subnet_group, aws_db_parameter_group]
load-balancer:
  owners: [aws_lb, aws_alb, aws_elb]
listener:
  owners: [aws_lb_listener, aws_alb_listener]
server:
  owners: [aws_instance, AWS::EC2::Instance]
