<?xml version="1.0" encoding="UTF-8"?>
<!-- Lists the jars of hbase-orm, for the Java programs that use it. Builds nothing. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hbdao</groupId>
  <artifactId>test-hbase-orm</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <!-- It borrows the server's HBase client. -->
    <dependency>
      <groupId>com.flipkart</groupId>
      <artifactId>hbase-object-mapper</artifactId>
      <version>1.19</version>
      <exclusions>
        <exclusion><groupId>org.apache.hbase</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
