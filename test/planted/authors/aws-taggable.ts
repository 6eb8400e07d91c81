/** The types that take `tags`, among those in our templates and in IaC-Eval's answers. */
export const TAGGABLE = `
  api_gateway_rest_api api_gateway_stage backup_plan backup_vault chime_voice_connector cloudfront_distribution
  cloudwatch_composite_alarm cloudwatch_event_rule cloudwatch_log_group cloudwatch_metric_alarm codebuild_project
  cognito_user_pool dax_cluster db_instance db_option_group db_parameter_group db_proxy db_snapshot db_subnet_group
  default_network_acl dlm_lifecycle_policy dynamodb_table ebs_volume ec2_fleet efs_file_system
  egress_only_internet_gateway eip eks_addon eks_cluster eks_fargate_profile eks_node_group
  elastic_beanstalk_application elastic_beanstalk_application_version elastic_beanstalk_environment elasticache_cluster
  elasticache_user elasticache_user_group elasticsearch_domain elb glacier_vault iam_instance_profile iam_policy iam_role
  iam_user instance internet_gateway kendra_data_source kendra_index key_pair kinesis_analytics_application
  kinesis_firehose_delivery_stream kinesis_stream kinesis_video_stream kinesisanalyticsv2_application kms_key
  lambda_function launch_template lb lb_listener lb_target_group lightsail_bucket lightsail_certificate
  lightsail_database lightsail_disk lightsail_distribution lightsail_instance msk_cluster msk_serverless_cluster
  nat_gateway neptune_cluster neptune_cluster_instance neptune_cluster_parameter_group neptune_parameter_group
  neptune_subnet_group network_acl opensearch_domain placement_group rds_cluster redshift_cluster
  redshift_event_subscription redshift_parameter_group redshift_subnet_group route53_health_check route53_zone
  route_table s3_bucket s3_bucket_object s3_object sagemaker_domain sagemaker_endpoint sagemaker_endpoint_configuration
  sagemaker_model sagemaker_notebook_instance secretsmanager_secret security_group sns_topic sqs_queue subnet vpc
  vpc_dhcp_options vpc_peering_connection vpc_security_group_egress_rule vpc_security_group_ingress_rule`
  .trim()
  .split(/\s+/)
  .map((type) => `aws_${type}`);
