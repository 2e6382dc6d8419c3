<?xml version="1.0" encoding="UTF-8"?>
<HealthData locale="en_GB">
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-03 07:30:00 +0200" endDate="2025-03-03 07:30:00 +0200" value="36.42"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-04 07:30:00 +0200" endDate="2025-03-04 07:30:00 +0200" value="36.35"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-05 07:30:00 +0200" endDate="2025-03-05 07:30:00 +0200" value="36.4"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-06 07:30:00 +0200" endDate="2025-03-06 07:30:00 +0200" value="36.31"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-07 07:30:00 +0200" endDate="2025-03-07 07:30:00 +0200" value="36.38"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-08 07:30:00 +0200" endDate="2025-03-08 07:30:00 +0200" value="36.33"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-09 07:30:00 +0200" endDate="2025-03-09 07:30:00 +0200" value="36.29"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-10 07:30:00 +0200" endDate="2025-03-10 07:30:00 +0200" value="36.36"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-11 07:30:00 +0200" endDate="2025-03-11 07:30:00 +0200" value="36.41"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-12 07:30:00 +0200" endDate="2025-03-12 07:30:00 +0200" value="36.3"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-13 07:30:00 +0200" endDate="2025-03-13 07:30:00 +0200" value="36.34"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-14 07:30:00 +0200" endDate="2025-03-14 07:30:00 +0200" value="36.27"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-15 07:30:00 +0200" endDate="2025-03-15 07:30:00 +0200" value="36.32"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-16 07:30:00 +0200" endDate="2025-03-16 07:30:00 +0200" value="36.25"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-17 07:30:00 +0200" endDate="2025-03-17 07:30:00 +0200" value="36.52"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-18 07:30:00 +0200" endDate="2025-03-18 07:30:00 +0200" value="36.68"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-19 07:30:00 +0200" endDate="2025-03-19 07:30:00 +0200" value="36.74"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-20 07:30:00 +0200" endDate="2025-03-20 07:30:00 +0200" value="36.71"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-21 07:30:00 +0200" endDate="2025-03-21 07:30:00 +0200" value="36.8"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-22 07:30:00 +0200" endDate="2025-03-22 07:30:00 +0200" value="36.76"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-23 07:30:00 +0200" endDate="2025-03-23 07:30:00 +0200" value="36.83"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-24 07:30:00 +0200" endDate="2025-03-24 07:30:00 +0200" value="36.72"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-25 07:30:00 +0200" endDate="2025-03-25 07:30:00 +0200" value="36.78"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-26 07:30:00 +0200" endDate="2025-03-26 07:30:00 +0200" value="36.75"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-27 07:30:00 +0200" endDate="2025-03-27 07:30:00 +0200" value="36.69"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-28 07:30:00 +0200" endDate="2025-03-28 07:30:00 +0200" value="36.73"/>
 <Record type="HKQuantityTypeIdentifierBasalBodyTemperature" sourceName="Health" unit="degC" startDate="2025-03-29 07:30:00 +0200" endDate="2025-03-29 07:30:00 +0200" value="36.61"/>
 <Record type="HKCategoryTypeIdentifierMenstrualFlow" sourceName="Health" startDate="2025-03-03 07:30:00 +0200" endDate="2025-03-03 07:30:00 +0200" value="HKCategoryValueVaginalBleedingHeavy"/>
 <Record type="HKCategoryTypeIdentifierMenstrualFlow" sourceName="Health" startDate="2025-03-04 07:30:00 +0200" endDate="2025-03-04 07:30:00 +0200" value="HKCategoryValueVaginalBleedingHeavy"/>
 <Record type="HKCategoryTypeIdentifierMenstrualFlow" sourceName="Health" startDate="2025-03-05 07:30:00 +0200" endDate="2025-03-05 07:30:00 +0200" value="HKCategoryValueVaginalBleedingMedium"/>
 <Record type="HKCategoryTypeIdentifierMenstrualFlow" sourceName="Health" startDate="2025-03-06 07:30:00 +0200" endDate="2025-03-06 07:30:00 +0200" value="HKCategoryValueVaginalBleedingLight"/>
 <Record type="HKCategoryTypeIdentifierMenstrualFlow" sourceName="Health" startDate="2025-03-31 07:30:00 +0200" endDate="2025-03-31 07:30:00 +0200" value="HKCategoryValueVaginalBleedingHeavy"/>
 <Record type="HKCategoryTypeIdentifierMenstrualFlow" sourceName="Health" startDate="2025-04-01 07:30:00 +0200" endDate="2025-04-01 07:30:00 +0200" value="HKCategoryValueVaginalBleedingMedium"/>
</HealthData>
