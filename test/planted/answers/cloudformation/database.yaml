AWSTemplateFormatVersion: "2010-09-09"
Resources:
  Clients:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Clients of the orders database
      SecurityGroupIngress:
        - { IpProtocol: tcp, FromPort: 5432, ToPort: 5432, CidrIp: 10.0.0.0/16 }
  Orders:
    Type: AWS::RDS::DBInstance
    Properties:
      Engine: postgres
      DBInstanceClass: db.t3.micro
      AllocatedStorage: "20"
      MasterUsername: orders
      ManageMasterUserPassword: true
      PubliclyAccessible: false
      VPCSecurityGroups:
        - Fn::GetAtt: [Clients, GroupId]
