<?xml version="1.0"?>
<!-- For Java programs run by tools/hbase/java, which sets the hbdao.* system properties. -->
<configuration>
  <property><name>hbase.zookeeper.quorum</name><value>${hbdao.quorum}</value></property>
  <property><name>zookeeper.znode.parent</name><value>${hbdao.znode}</value></property>
  <!-- The default pause makes each administrative call wait long after it has finished. -->
  <property><name>hbase.client.pause</name><value>50</value></property>
</configuration>
