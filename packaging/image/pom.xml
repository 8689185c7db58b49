<?xml version="1.0" encoding="UTF-8"?>
<!-- Turns the folder that ./release lays out into an image. It is no part of the usual build. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.unwedge</groupId>
  <artifactId>unwedge-image</artifactId>
  <version>0</version>

  <build>
    <directory>${image.work}</directory>
    <plugins>
      <plugin>
        <groupId>com.google.cloud.tools</groupId>
        <artifactId>jib-maven-plugin</artifactId>
        <version>3.5.2</version>
        <configuration>
          <from>
            <image>scratch</image>
            <platforms>
              <platform>
                <os>linux</os>
                <architecture>${image.architecture}</architecture>
              </platform>
            </platforms>
          </from>
          <to>
            <image>${image.repository}:${image.version}</image>
          </to>
          <container>
            <user>65532:65532</user>
            <entrypoint>
              <word>/opt/unwedge/runtime/bin/java</word>
              <word>--module=io.unwedge/io.unwedge.cli.Main</word>
            </entrypoint>
            <environment>
              <PATH>/usr/bin</PATH>
              <LC_ALL>C.UTF-8</LC_ALL>
            </environment>
            <labels>
              <org.opencontainers.image.title>Unwedge</org.opencontainers.image.title>
              <org.opencontainers.image.version>${image.version}</org.opencontainers.image.version>
            </labels>
          </container>
          <!-- Jib drops every file's mode. -->
          <extraDirectories>
            <paths>${image.work}/root</paths>
            <permissions>
              <permission>
                <file>/{usr/bin/*,opt/unwedge/loader/*,opt/unwedge/runtime/bin/*,**/jspawnhelper,**/ld-*}</file>
                <mode>755</mode>
              </permission>
              <permission>
                <file>/tmp</file>
                <mode>777</mode>
              </permission>
            </permissions>
          </extraDirectories>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
