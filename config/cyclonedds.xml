<!-- For simulations: see docs/ros.md. A node that keeps to this machine does not hear a new shell
     announce itself, so the shell has to wait for the node's own next announcement. -->
<CycloneDDS>
  <Domain>
    <Discovery>
      <SPDPInterval>100ms</SPDPInterval>
    </Discovery>
  </Domain>
</CycloneDDS>
