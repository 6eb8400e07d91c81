AWSTemplateFormatVersion: "2010-09-09"
Resources:
  Visitors:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Visitors of the web server
      SecurityGroupIngress:
        - { IpProtocol: tcp, FromPort: 443, ToPort: 443, CidrIp: 0.0.0.0/0 }
  Web:
    Type: AWS::EC2::Instance
    Properties:
      ImageId: ami-0123456789abcdef0
      InstanceType: t3.micro
      BlockDeviceMappings:
        - DeviceName: /dev/xvda
          Ebs: { Encrypted: true }
      SecurityGroupIds:
        - Fn::GetAtt: [Visitors, GroupId]
