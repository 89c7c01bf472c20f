<!-- The same as cyclonedds.xml, for Fast DDS. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="micromouse" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>100000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
