<?xml version="1.0"?>
<!-- Kinematics from Franka's published Denavit-Hartenberg table; limits as in config/arms. -->
<robot name="fr3">
  <link name="fr3_link0"/>
  <link name="fr3_link1"/>
  <link name="fr3_link2"/>
  <link name="fr3_link3"/>
  <link name="fr3_link4"/>
  <link name="fr3_link5"/>
  <link name="fr3_link6"/>
  <link name="fr3_link7"/>
  <link name="fr3_link8"/>
  <joint name="fr3_joint1" type="revolute">
    <parent link="fr3_link0"/>
    <child link="fr3_link1"/>
    <origin xyz="0 0 0.333" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.7437" upper="2.7437" velocity="2.62" effort="87"/>
  </joint>
  <joint name="fr3_joint2" type="revolute">
    <parent link="fr3_link1"/>
    <child link="fr3_link2"/>
    <origin xyz="0 0 0" rpy="-1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.7837" upper="1.7837" velocity="2.62" effort="87"/>
  </joint>
  <joint name="fr3_joint3" type="revolute">
    <parent link="fr3_link2"/>
    <child link="fr3_link3"/>
    <origin xyz="0 -0.316 0" rpy="1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9007" upper="2.9007" velocity="2.62" effort="87"/>
  </joint>
  <joint name="fr3_joint4" type="revolute">
    <parent link="fr3_link3"/>
    <child link="fr3_link4"/>
    <origin xyz="0.0825 0 0" rpy="1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0421" upper="-0.1518" velocity="2.62" effort="87"/>
  </joint>
  <joint name="fr3_joint5" type="revolute">
    <parent link="fr3_link4"/>
    <child link="fr3_link5"/>
    <origin xyz="-0.0825 0.384 0" rpy="-1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8065" upper="2.8065" velocity="5.26" effort="12"/>
  </joint>
  <joint name="fr3_joint6" type="revolute">
    <parent link="fr3_link5"/>
    <child link="fr3_link6"/>
    <origin xyz="0 0 0" rpy="1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="0.5445" upper="4.5169" velocity="4.18" effort="12"/>
  </joint>
  <joint name="fr3_joint7" type="revolute">
    <parent link="fr3_link6"/>
    <child link="fr3_link7"/>
    <origin xyz="0.088 0 0" rpy="1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0159" upper="3.0159" velocity="5.26" effort="12"/>
  </joint>
  <joint name="fr3_joint8" type="fixed">
    <parent link="fr3_link7"/>
    <child link="fr3_link8"/>
    <origin xyz="0 0 0.107" rpy="0 0 0"/>
  </joint>
</robot>
